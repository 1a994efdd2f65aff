-- `tfcond fetch`, run by the server.
local workspace = require("tfcond.workspace")

local M = {}

local function execute(command, arguments)
  local client = workspace.client()
  if client then
    client:exec_cmd({ title = command, command = command, arguments = arguments })
  end
end

--- Fetches what the buffer's module lacks.
function M.start()
  execute("tfcond.fetch", { vim.uri_from_bufnr(0) })
end

function M.cancel()
  execute("tfcond.cancelFetch", {})
end

return M
