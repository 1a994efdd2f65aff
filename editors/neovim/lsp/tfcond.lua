local neighbours = require("tfcond.neighbours")
local workspace = require("tfcond.workspace")

---@type vim.lsp.Config
return {
  cmd = { "tfcond", "lsp" },
  filetypes = vim.list_extend(vim.deepcopy(workspace.own_filetypes), workspace.shared_filetypes),
  root_dir = function(buffer, on_dir)
    local root = workspace.root_of(buffer)
    if root then
      on_dir(root)
    end
  end,
  before_init = function(params, config)
    local settings = vim.tbl_get(config, "settings", "tfcond") or {}
    local options = vim.tbl_extend("keep", { focus = require("tfcond.scenario").kept(config.root_dir) }, settings)
    params.initializationOptions = next(options) and options or nil
  end,
  on_init = function(client)
    neighbours.yield_to_others(client)
    workspace.attach_earlier_buffers(client)
  end,
}
