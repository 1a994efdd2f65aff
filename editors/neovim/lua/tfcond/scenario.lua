local M = {}

local ALL = "All scenarios"

--- Lets the user choose the one scenario to judge.
function M.pick()
  local client = vim.lsp.get_clients({ name = "tfcond", bufnr = 0 })[1]
  if not client then
    return vim.notify("tfcond is not attached to this buffer; see :checkhealth tfcond", vim.log.levels.WARN)
  end
  client:request("tfcond/scenarios", vim.lsp.util.make_text_document_params(), function(failure, scenarios)
    if failure then
      return vim.notify("tfcond: " .. failure.message, vim.log.levels.ERROR)
    end
    vim.ui.select(vim.list_extend({ ALL }, scenarios.names), { prompt = "Scenario to judge" }, function(name, index)
      if name then
        local arguments = index > 1 and { name } or {}
        client:request("workspace/executeCommand", { command = "tfcond.focusScenario", arguments = arguments })
      end
    end)
  end)
end

return M
