-- Neovim lists the answers of every server side by side. Beside another Terraform server, tfcond
-- adds only what that one lacks.
local M = {}

--- After `var.`, terraform-ls offers `var.size` where tfcond offers `size`.
local function last_name(item)
  return item.label:match("^[%a_].*%.([%w_-]+)$") or item.label
end

--- For each method, what is left of our answer beside another server's.
local remainders = {
  ["textDocument/completion"] = function(ours, theirs)
    local offered = {}
    for _, item in ipairs(theirs.items or theirs) do
      offered[last_name(item)] = true
    end
    return vim.tbl_filter(function(item)
      return not offered[last_name(item)]
    end, ours)
  end,
  ["textDocument/definition"] = function(ours, theirs)
    return vim.tbl_isempty(theirs) and ours or nil
  end,
  ["textDocument/signatureHelp"] = function(ours, theirs)
    return vim.tbl_isempty(theirs.signatures or {}) and ours or nil
  end,
}

--- Servers count columns in different units.
local function params_for(other, client, params, buffer)
  local row, column = params.position.line, params.position.character
  local line = vim.api.nvim_buf_get_lines(buffer, row, row + 1, false)[1] or ""
  local byte = vim.str_byteindex(line, client.offset_encoding, column, false)
  local character = vim.str_utfindex(line, other.offset_encoding, byte, false)
  return vim.tbl_extend("force", params, { position = { line = row, character = character } })
end

--- Asks the buffer's other servers in turn, and calls `done` with what they leave of `ours`.
local function subtract_others(client, method, params, buffer, ours, done)
  local others = vim.iter(vim.lsp.get_clients({ bufnr = buffer, method = method })):filter(function(other)
    return other.name ~= client.name
  end)
  local function ask_next()
    local other = others:next()
    if not (ours and other) then
      return done(ours)
    end
    local is_sent = other:request(method, params_for(other, client, params, buffer), function(_, theirs)
      ours = remainders[method](ours, theirs or {})
      ask_next()
    end, buffer)
    if not is_sent then
      ask_next()
    end
  end
  ask_next()
end

--- It wraps the client's requests and not Neovim's handlers, which completion plugins bypass.
---@param client vim.lsp.Client
function M.yield_to_others(client)
  local request = client.request
  function client:request(method, params, handler, buffer)
    if not (remainders[method] and handler) then
      return request(self, method, params, handler, buffer)
    end
    return request(self, method, params, function(failure, ours, context)
      subtract_others(self, method, params, context.bufnr, ours, function(remainder)
        handler(failure, remainder, context)
      end)
    end, buffer)
  end
end

return M
