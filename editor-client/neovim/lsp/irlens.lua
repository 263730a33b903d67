---@type vim.lsp.Config
return {
  cmd = { "irlens", "lsp" },
  filetypes = { "llvm" },
  handlers = {
    ["window/showDocument"] = function(...)
      return require("irlens").on_show_document(...)
    end,
    ["textDocument/publishDiagnostics"] = function(...)
      return require("irlens").on_diagnostics(...)
    end,
  },
}
