-- Neovim does not know .tofu, and takes a new, empty .tf file for a TinyFugue script.
vim.filetype.add({ extension = { tf = "terraform", tofu = "terraform" } })

vim.api.nvim_create_user_command("TfcondScenario", function()
  require("tfcond.scenario").pick()
end, { desc = "Choose the scenario that tfcond judges" })
