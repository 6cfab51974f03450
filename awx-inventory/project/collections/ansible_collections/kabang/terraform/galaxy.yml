namespace: kabang
name: terraform
version: 1.0.0
readme: README.md
description: The inventory of the hosts that are declared in Terraform, from Kabang.
authors: [Kabang]
tags: [inventory, terraform]
