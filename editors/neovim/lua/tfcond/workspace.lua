-- Which buffers the server sees, and which folder it works in.
local M = {}

M.own_filetypes = {
  "terraform",
  "terraform-vars",
  "terraform-test",
  "terraform-mock",
  "opentofu",
  "opentofu-vars",
  "terragrunt",
}

-- Tests, Terragrunt, data files and tfcond.toml. Most such files have nothing to do with Terraform.
M.shared_filetypes = { "hcl", "yaml", "json", "toml" }

local function is_configuration(name)
  local extension = name:gsub("%.json$", ""):match("%.(%w+)$")
  return extension == "tf" or extension == "tofu"
end

local function is_terragrunt(name)
  return name == "terragrunt.hcl" or name == "terragrunt.stack.hcl" or name == "root.hcl"
end

--- Units include files from the folders around them.
local function outermost_terragrunt_folder(path)
  local found = vim.fs.find(is_terragrunt, { path = vim.fs.dirname(path), upward = true, limit = math.huge })
  return #found > 0 and vim.fs.dirname(found[#found]) or nil
end

--- The folder to serve `buffer` from, or nil if it needs no server.
---@param buffer integer
---@return string?
function M.root_of(buffer)
  local path = vim.api.nvim_buf_get_name(buffer)
  if path == "" then
    return nil
  end
  for _, client in ipairs(vim.lsp.get_clients({ name = "tfcond" })) do
    if client.root_dir and vim.fs.relpath(client.root_dir, path) then
      return client.root_dir
    end
  end
  -- A fetched module is outside every project, and only its caller's server knows its values.
  if path:find("/modules-v1/packages/", 1, true) then
    local previous = math.max(vim.fn.bufnr("#"), 0)
    local caller = vim.lsp.get_clients({ name = "tfcond", bufnr = previous })[1]
      or vim.lsp.get_clients({ name = "tfcond" })[1]
    if caller then
      return caller.root_dir
    end
  end
  local module = outermost_terragrunt_folder(path) or vim.fs.root(buffer, is_configuration)
  if module or vim.list_contains(M.own_filetypes, vim.bo[buffer].filetype) then
    return vim.fs.root(buffer, { ".git", "tfcond.toml" }) or module or vim.fs.dirname(path)
  end
  return nil
end

--- The server of the current buffer. If there is none, it tells the user.
---@return vim.lsp.Client?
function M.client()
  local client = vim.lsp.get_clients({ name = "tfcond", bufnr = 0 })[1]
  if not client then
    vim.notify("tfcond is not attached to this buffer; see :checkhealth tfcond", vim.log.levels.WARN)
  end
  return client
end

--- A data file may have been opened, and edited, before anything started the server.
---@param client vim.lsp.Client
function M.attach_earlier_buffers(client)
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    local is_data = vim.list_contains(M.shared_filetypes, vim.bo[buffer].filetype)
    local path = vim.api.nvim_buf_get_name(buffer)
    if is_data and path ~= "" and client.root_dir and vim.fs.relpath(client.root_dir, path) then
      vim.lsp.buf_attach_client(buffer, client.id)
    end
  end
end

return M
