terraform {
  # terraform_data is built in from 1.4, so there is no provider to install.
  required_version = ">= 1.4"
}
