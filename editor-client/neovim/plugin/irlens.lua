-- Left alone, Neovim takes some .ll files for lex or LifeLines.
vim.filetype.add({ extension = { ll = "llvm" } })
vim.lsp.enable("irlens")

for name, command in pairs({ IrlensPreview = "irlens.preview", IrlensApply = "irlens.apply" }) do
  vim.api.nvim_create_user_command(name, function(call)
    require("irlens").run(command, call.args)
  end, {
    nargs = "?",
    desc = "Run " .. command .. " on the function under the cursor",
    complete = function(typed)
      return require("irlens").complete(typed)
    end,
  })
end
