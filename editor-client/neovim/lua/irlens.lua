-- Shows the server's live diff in a split that never takes the focus or asks to be saved.
local M = {}

---@type table<string, integer> The buffer of each open preview, by file name.
local previews = {}

---@type table<integer, string> The pipeline last asked for, by source buffer.
local last_pipeline = {}

---@param buffer integer
---@param file string
local function reload(buffer, file)
  local readable, lines = pcall(vim.fn.readfile, file)
  if not readable then
    -- The server removes the file when the source is closed.
    lines = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
    lines[1] = "# stale: the source was closed"
  end
  local views = {}
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    views[window] = vim.api.nvim_win_call(window, vim.fn.winsaveview)
  end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  vim.bo[buffer].modifiable = false
  for window, view in pairs(views) do
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview(view)
    end)
  end
end

---@param uri string
---@param client_id integer
---@return integer buffer
local function create_preview(uri, client_id)
  local file = vim.uri_to_fname(uri)
  local buffer = vim.fn.bufadd(file)
  for option, value in pairs({ buftype = "nofile", bufhidden = "wipe", swapfile = false, undolevels = -1, modeline = false }) do
    vim.bo[buffer][option] = value
  end
  vim.fn.bufload(buffer)
  vim.bo[buffer].filetype = "diff"
  previews[file] = buffer
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = buffer,
    callback = function()
      previews[file] = nil
      local client = vim.lsp.get_client_by_id(client_id)
      if client then
        client:notify("textDocument/didClose", { textDocument = { uri = uri } })
      end
    end,
  })
  return buffer
end

---@type lsp.Handler
function M.on_show_document(err, params, context)
  if not vim.endswith(params.uri, ".diff") then
    return vim.lsp.handlers["window/showDocument"](err, params, context)
  end
  local file = vim.uri_to_fname(params.uri)
  local buffer = previews[file] or create_preview(params.uri, context.client_id)
  reload(buffer, file)
  if vim.fn.bufwinid(buffer) == -1 then
    local window = vim.api.nvim_open_win(buffer, false, { split = vim.o.columns >= 160 and "right" or "below" })
    vim.wo[window][0].wrap = false
  end
  return { success = true }
end

--- The server publishes a preview's diagnostics each time it has rewritten the file.
---@type lsp.Handler
function M.on_diagnostics(err, params, context)
  local file = vim.uri_to_fname(params.uri)
  if previews[file] then
    reload(previews[file], file)
  elseif vim.endswith(file, ".diff") then
    return
  end
  return vim.lsp.handlers["textDocument/publishDiagnostics"](err, params, context)
end

---@return vim.lsp.Client?
local function attached_client()
  return vim.lsp.get_clients({ name = "irlens", bufnr = 0 })[1]
end

---@param command string
---@param pipeline string Empty for the one last used in this buffer.
function M.run(command, pipeline)
  local client, buffer = attached_client(), vim.api.nvim_get_current_buf()
  if not client then
    return vim.notify("irlens is not running in this buffer. See :checkhealth vim.lsp", vim.log.levels.ERROR)
  end
  if pipeline == "" then
    pipeline = last_pipeline[buffer]
  end
  if not pipeline then
    return vim.notify("Name a pass or a pipeline, as in :IrlensPreview mem2reg", vim.log.levels.ERROR)
  end
  last_pipeline[buffer] = pipeline
  local params = vim.tbl_extend("error", vim.lsp.util.make_position_params(0, client.offset_encoding), { pipeline = pipeline })
  client:exec_cmd({ title = command, command = command, arguments = { params } }, { bufnr = buffer }, function(err)
    if err then
      vim.notify("irlens: " .. err.message, vim.log.levels.ERROR)
    end
  end)
end

--- Completes the last pass of a pipeline.
---@param typed string
---@return string[]
function M.complete(typed)
  local client = attached_client()
  local reply = client and client:request_sync("irlens/passes", vim.empty_dict(), 5000)
  local head, start = typed:match("^(.-)([^,(]*)$")
  local pipelines, seen = {}, {}
  for _, pass in ipairs(reply and reply.result and reply.result.passes or {}) do
    if vim.startswith(pass.name, start) and not seen[pass.name] then
      seen[pass.name] = true
      table.insert(pipelines, head .. pass.name)
    end
  end
  return pipelines
end

return M
