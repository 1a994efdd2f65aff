-- Sourced by a headless Neovim in the workspace of neighbours.rs, with tfcond enabled.

local function wait_for(description, condition)
  assert(vim.wait(60000, condition, 10), "still waiting for " .. description)
end

local function open(file, servers)
  vim.cmd.edit(file)
  wait_for("the servers in " .. file, function()
    return #vim.lsp.get_clients({ bufnr = 0 }) == servers
  end)
end

--- What each server that answers says at a position, by its name.
local function ask(method, line, character)
  local params = { textDocument = vim.lsp.util.make_text_document_params(), position = { line = line, character = character } }
  local answers = {}
  for id, response in pairs(assert(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 60000))) do
    answers[vim.lsp.get_client_by_id(id).name] = response.result
  end
  return answers
end

local function labels(items)
  return vim.tbl_map(function(item)
    return item.label
  end, items)
end

local function assert_equal(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual))
end

local function wait_for_one(file, message)
  wait_for(message, function()
    return #vim.tbl_filter(function(diagnostic)
      return diagnostic.message:find(message, 1, true) ~= nil
    end, vim.diagnostic.get(vim.fn.bufadd(file))) == 1
  end)
end

local function test()
  assert_equal(vim.filetype.match({ filename = "a.tofu" }), "opentofu")

  open("main.tf", 1)
  assert_equal(labels(ask("completion", 4, 24).tfcond), { "replicas", "unused" })
  assert_equal(vim.tbl_keys(ask("definition", 4, 26)), { "tfcond" })

  vim.lsp.config("tflint", { cmd = { "tflint", "--langserver" }, filetypes = { "terraform" }, root_dir = vim.fn.getcwd() })
  vim.lsp.config("other", { cmd = { "node", vim.env.TFCOND_NEIGHBOUR }, filetypes = { "terraform" } })
  vim.lsp.enable({ "tflint", "other" })
  open("main.tf", 3)
  local completions = ask("completion", 4, 24)
  assert_equal(labels(completions.other.items), { "var.replicas", "var.theirs" })
  assert_equal(labels(completions.tfcond), { "unused" })
  assert_equal(vim.tbl_keys(ask("definition", 4, 26)), { "other" })
  assert_equal(vim.tbl_keys(ask("signatureHelp", 13, 24)), { "other" })

  wait_for_one("main.tf", '"required_version" attribute is required')
  wait_for_one("terraform.tfvars", "93 replicas are too many.")
end

vim.schedule(function()
  local passed, failure = xpcall(test, debug.traceback)
  if not passed then
    io.stderr:write(failure, "\n", vim.inspect(vim.diagnostic.get()), "\n")
  end
  -- Killed at once, tflint would leave its plugin running.
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  vim.wait(10000, function()
    return #vim.lsp.get_clients() == 0
  end)
  vim.cmd(passed and "qall!" or "cquit")
end)
