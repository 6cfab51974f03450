"""Prints what a play would see of each inventory, in one run of Ansible, given [[source, playbook folder]]."""

import json
import sys
from collections.abc import Mapping

from ansible.cli import CLI
from ansible.inventory.manager import InventoryManager
from ansible.parsing.dataloader import DataLoader
from ansible.plugins.loader import init_plugin_loader
from ansible.template import Templar
from ansible.vars.manager import VariableManager

OF_THE_SOURCE = {"inventory_dir", "inventory_file", "playbook_dir", "groups", "group_names", "omit"}


def typed(value):
    """Keeps what JSON would lose: the types of numbers, dates and keys, and the order of keys."""
    if isinstance(value, Mapping):
        return {"map": [[typed(key), typed(item)] for key, item in value.items()]}
    if isinstance(value, (list, tuple)):
        return [typed(item) for item in value]
    if value is None or isinstance(value, (str, bool)):
        return value
    return {"number" if isinstance(value, (int, float)) else "other": str(value)}


def has_one_order(group):
    """Ansible walks each generation as a set, so the children of two cousins come in either order."""
    parents = [child for child in group.child_groups if child.child_groups]
    return len(parents) < 2 and all(has_one_order(parent) for parent in parents)


def view(source, playbook_dir):
    loader = DataLoader()
    loader.set_basedir(playbook_dir)
    loader.set_vault_secrets(SECRETS)
    inventory = InventoryManager(loader, [source])
    manager = VariableManager(loader, inventory)
    hostvars = {}
    for host in [*inventory.get_hosts(), inventory.get_host("localhost")]:
        variables = manager.get_vars(host=host, include_hostvars=False)
        templar = Templar(loader, variables=variables)
        names = [name for name in variables if name not in OF_THE_SOURCE and not name.startswith("kabang_")]
        if host.implicit:
            names = [name for name in names if name not in ("ansible_user", "ansible_port")]
        hostvars[host.name] = {name: typed(templar.template(variables[name])) for name in names}
    groups = {
        name: {
            "hosts": [host.name for host in group.get_hosts()],
            "children": [child.name for child in group.child_groups],
            "ordered": has_one_order(group),
        }
        for name, group in inventory.groups.items()
    }
    return {"hostvars": hostvars, "groups": groups}


init_plugin_loader()
SECRETS = CLI.setup_vault_secrets(DataLoader(), [])
with open(sys.argv[1], encoding="utf-8") as cases:
    print(json.dumps([view(*case) for case in json.load(cases)]))
