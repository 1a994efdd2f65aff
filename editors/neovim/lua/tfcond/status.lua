-- How the module of a buffer stands, for a status line.
local M = {}

--- A burst of keystrokes makes one request.
local DELAY_MS = 150

--- By buffer. `asked` is the client whose answer is current or on its way.
---@type table<integer, { status: table?, asked: integer? }>
local entries = {}

local function on_change()
  for _, entry in pairs(entries) do
    entry.asked = nil
  end
  vim.cmd.redrawstatus({ bang = true })
end

local function ask(client, buffer, entry)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    entries[buffer] = nil
    return
  end
  client.handlers["tfcond/statusChanged"] = on_change
  client:request("tfcond/status", { uri = vim.uri_from_bufnr(buffer) }, function(_, status)
    entry.status = status
    vim.cmd.redrawstatus({ bang = true })
  end, buffer)
end

--- The server's latest answer to `tfcond/status`. It never waits, and redraws when there is news.
---@param buffer integer?
---@return table?
function M.get(buffer)
  if buffer == nil or buffer == 0 then
    buffer = vim.api.nvim_get_current_buf()
  end
  local client = vim.lsp.get_clients({ name = "tfcond", bufnr = buffer })[1]
  if not client then
    return nil
  end
  local entry = entries[buffer] or {}
  entries[buffer] = entry
  if entry.asked ~= client.id then
    entry.asked = client.id
    vim.defer_fn(function()
      ask(client, buffer, entry)
    end, DELAY_MS)
  end
  return entry.status
end

local function scope(status)
  local total = #status.scenarios
  if status.outOfFocus > 0 then
    return ("only %s (%d not judged)"):format(table.concat(status.focus, ", "), status.outOfFocus)
  end
  return total == 1 and "1 scenario" or total .. " scenarios"
end

--- Such as `tfcond: 3 scenarios ✓ 5 ✗ 1 ? 2`. Empty for a file that no module reads.
---@param buffer integer?
---@return string
function M.line(buffer)
  local status = M.get(buffer)
  if not status then
    return ""
  end
  if type(status.module) ~= "string" then
    return status.working and "tfcond: …" or ""
  end
  local parts = { "tfcond: " .. scope(status) }
  local function add(format, count)
    if count > 0 then
      table.insert(parts, format:format(count))
    end
  end
  add("✓ %d", status.passed)
  add("✗ %d", status.failed)
  add("? %d", status.unknown)
  add("(%d unchecked)", status.unchecked)
  add("(focus in %d more)", status.focusedElsewhere)
  if status.working then
    table.insert(parts, "…")
  end
  return (table.concat(parts, " "):gsub("%c", " "))
end

return M
