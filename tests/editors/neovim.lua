-- Sourced by a headless Neovim in the test workspace, after vim.lsp.enable("tfcond").

local function wait_for(description, condition)
  assert(vim.wait(60000, condition, 10), "still waiting for " .. description)
end

local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n")
end

local function open(file)
  vim.cmd.edit(file)
  wait_for("the server in " .. file, function()
    return #vim.lsp.get_clients({ name = "tfcond", bufnr = 0 }) == 1
  end)
end

local function is_marked(message, column)
  return vim.iter(vim.diagnostic.get(0)):any(function(diagnostic)
    return diagnostic.col == column and diagnostic.message:find(message, 1, true) ~= nil
  end)
end

local function see_and_mend(file, column, message)
  open(file)
  wait_for(message, function()
    return is_marked(message, column)
  end)
  vim.api.nvim_buf_set_text(0, 0, column, 0, column + 1, {})
  wait_for(file .. " to clear", function()
    return #vim.diagnostic.get(0) == 0
  end)
end

local function hover(line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  vim.cmd.normal("K")
  wait_for("a hover", function()
    return vim.b.lsp_floating_preview ~= nil
  end)
  return text_of(vim.api.nvim_win_get_buf(vim.b.lsp_floating_preview))
end

local tests = {}

function tests.terragrunt()
  open("root.hcl")
  local root = vim.api.nvim_get_current_buf()
  open("app/terragrunt.hcl")
  wait_for("the unit to fail", function()
    return is_marked("93 replicas are too many.", 13)
  end)
  local shown = hover(9, 4)
  assert(shown:find("var.replicas", 1, true) and shown:find("93"), shown)

  vim.api.nvim_buf_set_text(root, 1, 11, 1, 12, {})
  wait_for("the unit to clear", function()
    return #vim.diagnostic.get() == 0
  end)
  vim.api.nvim_buf_set_text(root, 1, 11, 1, 12, { "7" })
  wait_for("the unit to fail again", function()
    return is_marked("21 replicas are too many.", 13)
  end)
end

function tests.runs()
  vim.lsp.inlay_hint.enable()
  open("outputs.tf")
  local module = vim.api.nvim_get_current_buf()
  open("a.tftest.hcl")
  local function wait_for_hint(label)
    wait_for(label, function()
      return vim.iter(vim.lsp.inlay_hint.get({ bufnr = 0 })):any(function(shown)
        return shown.inlay_hint.position.line == 4 and shown.inlay_hint.label == label
      end)
    end)
  end
  wait_for_hint("✗ fail: Not six.")
  local shown = hover(5, 6)
  assert(shown:find("output.double is 4, which is not 6", 1, true), shown)

  vim.api.nvim_buf_set_text(module, 1, 25, 1, 26, { "3" })
  wait_for_hint("✓ pass")
end

local function wait_for_status(expected)
  vim.o.statusline = "%{v:lua.require'tfcond.status'.line()}"
  wait_for(expected, function()
    return vim.api.nvim_eval_statusline(vim.o.statusline, { maxwidth = 200 }).str == expected
  end)
end

local function pick(wanted)
  vim.ui.select = function(items, options, on_choice)
    for index, item in ipairs(items) do
      if (options.format_item or tostring)(item):find(wanted, 1, true) then
        return on_choice(item, index)
      end
    end
    error(wanted .. " is not among " .. vim.inspect(items))
  end
end

function tests.next_step()
  open("main.tf")
  wait_for_status("tfcond: 2 scenarios (1 unchecked)")
  vim.api.nvim_win_set_cursor(0, { 2, 2 })
  pick("Run tfcond fetch")
  vim.cmd.normal("gra")
  wait_for_status("tfcond: 2 scenarios ✓ 1 ✗ 1")

  open("prod.tfvars")
  vim.cmd.normal("grr")
  wait_for("the rule in the quickfix list", function()
    local found = vim.fn.getqflist()
    return #found == 1 and found[1].text:find("var.replicas <= 5", 1, true) ~= nil
  end)
  vim.cmd.cfirst()
  vim.cmd.cclose()
  open(vim.api.nvim_buf_get_name(0))
  vim.cmd.normal("gri")
  wait_for("the jump to the value", function()
    return vim.api.nvim_get_current_line() == "size = 96"
  end)

  pick("default")
  vim.cmd.TfcondScenario()
  wait_for_status("tfcond: only default (1 not judged) ✓ 1")
end

function tests.after_restart()
  open("main.tf")
  wait_for_status("tfcond: only default (1 not judged) ✓ 1")
  assert(vim.fn.execute("messages"):find("the focus is on default", 1, true))
  vim.cmd("TfcondScenario!")
  wait_for_status("tfcond: 2 scenarios ✓ 1 ✗ 1")
  assert(require("tfcond.scenario").kept(vim.fn.getcwd()) == nil)

  vim.cmd.TfcondFetch()
  wait_for("the fetch to end", function()
    return vim.fn.execute("messages"):find("1 already in the cache", 1, true) ~= nil
  end)
end

function tests.module()
  for name, filetype in pairs({ ["new.tf"] = "terraform", ["a.tofu"] = "terraform", ["a.tftest.hcl"] = "hcl" }) do
    assert(vim.filetype.match({ filename = name }) == filetype, name)
  end
  vim.cmd.edit(vim.fs.joinpath(vim.fn.stdpath("data"), "unrelated.yaml"))
  assert(require("tfcond.workspace").root_of(0) == nil, "a YAML file alone needs no server")

  open("main.tf")
  local shown = hover(3, 12)
  assert(shown:find("ZEBRA"), shown)
  see_and_mend("terraform.tfvars", 11, "93 replicas are too many.")
  see_and_mend("sizes.yaml", 7, "A count of 94 is too high.")
  wait_for("the rules to clear too", function()
    return #vim.diagnostic.get() == 0
  end)

  open("prod.tfvars")
  vim.api.nvim_buf_set_lines(0, 0, -1, false, { "replicas = 95" })
  wait_for("a new, unsaved var file to fail", function()
    return is_marked("95 replicas are too many.", 11)
  end)
  vim.ui.select = function(items, _, on_choice)
    assert(vim.deep_equal(items, { "All scenarios", "default", "prod.tfvars" }), vim.inspect(items))
    on_choice(items[2], 2)
  end
  vim.cmd.TfcondScenario()
  wait_for("the focus to hide it", function()
    return #vim.diagnostic.get() == 0
  end)

  vim.cmd.checkhealth("tfcond")
  wait_for("a clean bill of health", function()
    return text_of(0):find("OK Running in") ~= nil
  end)
  assert(not text_of(0):find("ERROR"), text_of(0))
  assert(#vim.lsp.get_clients() == 1, "one server serves the whole folder")
end

vim.schedule(function()
  local passed, failure = xpcall(tests[vim.env.TFCOND_TEST], debug.traceback)
  if not passed then
    io.stderr:write(failure, "\n", vim.inspect(vim.diagnostic.get()), "\n")
  end
  vim.cmd(passed and "qall!" or "cquit")
end)
