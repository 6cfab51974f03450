# Adds what playbooks need: docker compose --file compose.yaml --file automation.yaml up --detach
services:
  kabang:
    image: kabang:0.1.0-ansible
    build: { target: ansible }
    # Ansible leaves SSH connections open for a while, and something must reap them.
    init: true
    volumes:
      - ./ansible:/etc/kabang/ansible:ro
      # With id_ed25519 and known_hosts.
      - ./secrets/ssh:/var/lib/kabang/.ssh:ro
    # Ansible's processes count against the same limit.
    mem_limit: 2g
