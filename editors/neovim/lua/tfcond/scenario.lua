-- The focus on one scenario, which Neovim keeps from one start to the next.
local workspace = require("tfcond.workspace")

local M = {}

local ALL = "All scenarios"

local function file_for(root_dir)
  return vim.fs.joinpath(vim.fn.stdpath("state"), "tfcond", vim.fn.sha256(root_dir) .. ".json")
end

--- The focus that the server in `root_dir` had last, if any.
---@param root_dir string?
---@return table<string, string>?
function M.kept(root_dir)
  local is_read, focus = pcall(function()
    return vim.json.decode(vim.fn.readfile(file_for(root_dir))[1])
  end)
  return is_read and focus or nil
end

local function keep(root_dir, focus)
  local file = file_for(root_dir)
  if vim.tbl_isempty(focus) then
    return vim.fs.rm(file, { force = true })
  end
  vim.fn.mkdir(vim.fs.dirname(file), "p")
  vim.fn.writefile({ vim.json.encode(focus) }, file)
end

local function set(client, arguments)
  local command = { command = "tfcond.focusScenario", arguments = arguments }
  client:request("workspace/executeCommand", command, function(failure, focus)
    if failure then
      return vim.notify("tfcond: " .. failure.message, vim.log.levels.ERROR)
    end
    if client.root_dir then
      keep(client.root_dir, focus)
    end
  end)
end

--- Lets the user choose the one scenario to judge in the buffer's module.
function M.pick()
  local client = workspace.client()
  if not client then
    return
  end
  local document = vim.lsp.util.make_text_document_params()
  client:request("tfcond/scenarios", document, function(failure, scenarios)
    if failure then
      return vim.notify("tfcond: " .. failure.message, vim.log.levels.ERROR)
    end
    vim.ui.select(vim.list_extend({ ALL }, scenarios.names), { prompt = "Scenario to judge" }, function(name, index)
      if name then
        set(client, { index > 1 and name or vim.NIL, document.uri })
      end
    end)
  end)
end

--- Has every scenario of every module judged again.
function M.clear()
  local client = workspace.client()
  if client then
    set(client, {})
  end
end

return M
