-- Neovim does not know .tofu, and takes a new, empty .tf file for a TinyFugue script. A file
-- type that the user has chosen stays, since another server may be waiting for it.
for _, extension in ipairs({ "tf", "tofu" }) do
  local filetype = vim.filetype.match({ filename = "new." .. extension, contents = { "" } })
  if filetype == nil or filetype == "tf" then
    vim.filetype.add({ extension = { [extension] = "terraform" } })
  end
end

vim.api.nvim_create_user_command("TfcondScenario", function(command)
  local scenario = require("tfcond.scenario")
  if command.bang then
    scenario.clear()
  else
    scenario.pick()
  end
end, { bang = true, desc = "Choose the scenario that tfcond judges in this module; with !, judge all everywhere" })

vim.api.nvim_create_user_command("TfcondFetch", function(command)
  local fetch = require("tfcond.fetch")
  if command.bang then
    fetch.cancel()
  else
    fetch.start()
  end
end, { bang = true, desc = "Fetch this module's modules and provider schemas; with !, cancel that" })
