ephemeral "random_password" "this" {
  length = 16
}

data "local_file" "seed" {
  filename = "${path.module}/absent.txt"
}
