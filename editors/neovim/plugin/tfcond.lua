-- Neovim does not know .tofu, and takes a new, empty .tf file for a TinyFugue script. A file
-- type that the user has chosen stays, since another server may be waiting for it.
for _, extension in ipairs({ "tf", "tofu" }) do
  local filetype = vim.filetype.match({ filename = "new." .. extension, contents = { "" } })
  if filetype == nil or filetype == "tf" then
    vim.filetype.add({ extension = { [extension] = "terraform" } })
  end
end

vim.api.nvim_create_user_command("TfcondScenario", function()
  require("tfcond.scenario").pick()
end, { desc = "Choose the scenario that tfcond judges" })
