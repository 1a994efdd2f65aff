local M = {}

local function check_program()
  local program = vim.lsp.config.tfcond.cmd[1]
  if vim.fn.executable(program) == 0 then
    return vim.health.error(program .. " is not on PATH", {
      "Install tfcond, or name its place: vim.lsp.config('tfcond', { cmd = { '/path/to/tfcond', 'lsp' } })",
    })
  end
  local version = vim.system({ program, "--version" }):wait()
  if version.code ~= 0 then
    return vim.health.error(program .. " does not run: " .. version.stderr)
  end
  vim.health.ok(vim.trim(version.stdout) .. " at " .. vim.fn.exepath(program))
end

function M.check()
  vim.health.start("tfcond")
  if vim.fn.has("nvim-0.11.3") == 0 then
    return vim.health.error("Neovim 0.11.3 or later is needed")
  end
  check_program()
  if not vim.lsp.is_enabled("tfcond") then
    return vim.health.warn("The server is not enabled", { "Add vim.lsp.enable('tfcond') to init.lua" })
  end
  local clients = vim.lsp.get_clients({ name = "tfcond" })
  for _, client in ipairs(clients) do
    vim.health.ok("Running in " .. (client.root_dir or "no folder"))
  end
  if #clients == 0 then
    vim.health.info("The server starts when you open a Terraform file")
  end
end

return M
