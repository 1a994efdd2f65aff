" Neovim detects var files but does not highlight them.
runtime! syntax/terraform.vim
