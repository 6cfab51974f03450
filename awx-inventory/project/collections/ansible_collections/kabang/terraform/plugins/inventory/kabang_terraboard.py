import difflib
import hashlib
import json
import os

import yaml
from ansible.errors import AnsibleParserError
from ansible.inventory.helpers import get_group_vars
from ansible.plugins.inventory import BaseInventoryPlugin, Cacheable, Constructable
from ansible_collections.kabang.terraform.plugins.plugin_utils.inventory import (
    FILTERS,
    OPTIONS,
    Client,
    InventoryError,
    read_environment,
)

try:
    from ansible.template import trust_as_template

    # From 2.19 a plain string is never templated, and is exported with a marker that makes AWX's copy hard to read.
    as_plain, as_literal = trust_as_template, str
except ImportError:
    from ansible.utils.unsafe_proxy import wrap_var

    as_plain, as_literal = str, wrap_var

DOCUMENTATION = r"""
name: kabang_terraboard
short_description: Hosts declared in Terraform, from Kabang
description:
  - Reads the inventory that Kabang builds from the applications and hosts in Terraform states.
  - The file may have any name that ends in C(.yml) or C(.yaml).
  - An option that the file leaves out is read from the variable named in its description.
  - Outside an AWX sync it leaves disabled hosts out, with a warning. A C(status) filter that names C(maintenance)
    brings in those in maintenance.
  - A host in C(kabang_conflict) gets nothing from I(compose), I(groups) or I(keyed_groups), so that no play reaches it.
author: Kabang
extends_documentation_fragment:
  - constructed
  - inventory_cache
options:
  plugin:
    description: Marks the file as this plugin's.
    type: str
    required: true
    choices: [kabang.terraform.kabang_terraboard]
  terraboard_url:
    description: Where Kabang is, with its path prefix if it has one. C(TERRABOARD_URL).
    type: str
  terraboard_token:
    description: A token with the C(discovery) scope. Keep it out of the file with C(TERRABOARD_TOKEN).
    type: str
  ca_file:
    description: PEM certificates to trust in place of the system's, relative to this file. C(TERRABOARD_CA_FILE).
    type: str
  timeout:
    description: How long one attempt may take; C(60s) by default. C(KABANG_TIMEOUT).
    type: raw
  retries:
    description: Further attempts when the server is away or not ready; 3 by default. C(KABANG_RETRIES).
    type: int
  filters:
    description:
      - Takes only the hosts that match every key. A value is exact, and a list means any of its items.
      - The keys are C(project), C(service), C(application), C(environment), C(zone), C(account), C(deployment),
        C(status), C(workspace), C(source), and C(labels), which is a map. C(KABANG_PROJECT) and so on.
    type: dict
  address:
    description: What C(ansible_host) holds. C(ip) (the default), C(hostname) or C(labels.KEY). C(KABANG_ADDRESS).
    type: str
  group_by:
    description:
      - The fields whose values become groups. C(KABANG_GROUP_BY).
      - By default C(project), C(service), C(application), C(accounts), C(environment), C(zone) and C(deployment).
      - Also C(domains), C(vservers), C(outbounds), C(keys), C(ports), C(status), C(workspace), C(source) and
        C(labels.KEY).
    type: list
    elements: str
  group_names:
    description:
      - C(prefixed), the default, gives C(account_nginx). C(both) also gives C(nginx). C(KABANG_GROUP_NAMES).
    type: str
    choices: [prefixed, both]
  layout:
    description:
      - C(flat), the default, has everything on each host. C(compact) is quicker to read. C(KABANG_LAYOUT).
    type: str
    choices: [flat, compact]
  kabang_resource_application_fields_to_be_grouped:
    description: The same as I(group_by), except that I(group_names) then defaults to C(both).
    type: list
    elements: str
  allow_empty:
    description: Accept an inventory with no hosts. C(KABANG_ALLOW_EMPTY).
    type: bool
  allow_incomplete:
    description: Accept an inventory while some states have never been read. C(KABANG_ALLOW_INCOMPLETE).
    type: bool
"""

EXAMPLES = r"""
plugin: kabang.terraform.kabang_terraboard
terraboard_url: http://127.0.0.1:8080
filters:
  environment: prod
  labels:
    tier: [web, api]
compose:
  ansible_user: kabang_labels.ssh_user | default('deploy')
groups:
  windows: kabang_labels.os | default('') == 'windows'
keyed_groups:
  - key: kabang_status
    prefix: status
"""

FIELDS_TO_GROUP = "kabang_resource_application_fields_to_be_grouped"


def refuse_unknown(kind, names, known):
    """Ansible ignores a key that it does not know, and a misspelt filter would widen the inventory."""
    for name in names:
        if name not in known:
            near = difflib.get_close_matches(str(name), known, 1, 0)[0]
            raise InventoryError(f"{name} is not {kind}. The nearest is {near}")


def refuse_repeated_keys(node):
    """Ansible keeps the last of two, so a second "filters" or "environment" would silently drop the first."""
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            refuse_repeated_keys(item)
    if isinstance(node, yaml.MappingNode):
        lines = {}
        for key, value in node.value:
            line = key.start_mark.line + 1
            if key.value in lines:
                raise InventoryError(f"{key.value} is given twice, on lines {lines[key.value]} and {line}. Merge them")
            lines[key.value] = line
            refuse_repeated_keys(value)


def decoded(value):
    """The server marks exactly the strings that Ansible would template."""
    if isinstance(value, str):
        return as_plain(value)
    if isinstance(value, list):
        return [decoded(item) for item in value]
    if not isinstance(value, dict):
        return value
    if "__ansible_unsafe" in value:
        return as_literal(value["__ansible_unsafe"])
    return {as_plain(key): decoded(item) for key, item in value.items()}


def is_reachable(variables):
    return variables["kabang_enabled"] or variables.get("kabang_disabled_reason") == "maintenance"


def filters_in(given):
    """A label may be written as in a URL, labels.tier, or in a map under labels."""
    dotted = {name: value for name, value in given.items() if str(name).startswith("labels.")}
    filters = {name: value for name, value in given.items() if name not in dotted}
    refuse_unknown("a filter", filters, FILTERS)
    if dotted and "labels" in filters:
        raise InventoryError("Write the label filters either all under labels, or all as labels.KEY")
    if dotted:
        filters["labels"] = {name.partition(".")[2]: value for name, value in dotted.items()}
    # YAML has lists of its own, so text is one value even if it holds a comma.
    return {name: [value] if isinstance(value, str) else value for name, value in filters.items()}


class InventoryModule(BaseInventoryPlugin, Constructable, Cacheable):
    NAME = "kabang.terraform.kabang_terraboard"

    def parse(self, inventory, loader, path, cache=True):
        super().parse(inventory, loader, path, cache)
        written = self._read_config_data(path)
        try:
            # The loader's copy is decrypted, if the file is in a vault.
            with open(loader.get_real_file(path), "rb") as file:
                refuse_repeated_keys(yaml.compose(file, yaml.SafeLoader))
            refuse_unknown("an option", written, list(self.get_options()))
            client = Client(self._settings(path, written))
            document = self._document(client, path, cache)
        except InventoryError as error:
            raise AnsibleParserError(str(error)) from None
        if warning := client.leave_out_disabled(document):
            self.display.warning(warning)
        hostvars = document.pop("_meta")["hostvars"]
        self._populate(hostvars, document)
        # An expression could give an address to a host whose own is in doubt.
        self._construct([host for host, variables in hostvars.items() if is_reachable(variables)])

    def _settings(self, path, written):
        names = ("terraboard_url", "terraboard_token", "ca_file", "timeout", "retries", *OPTIONS)
        given = {name: self.get_option(name) for name in names if self.get_option(name) is not None}
        if "ca_file" in given:
            given["ca_file"] = os.path.join(os.path.dirname(path), os.path.expanduser(given["ca_file"]))
        if self.get_option(FIELDS_TO_GROUP) is not None:
            if "group_by" in given:
                raise InventoryError(f"Give either group_by or {FIELDS_TO_GROUP}, not both")
            given = {"group_by": self.get_option(FIELDS_TO_GROUP), "group_names": "both", **given}
        if "filters" in written and written["filters"] is None:
            raise InventoryError("filters is empty. Indent its keys under it, or remove it to take every host")
        return {**read_environment(os.environ), **given, **filters_in(self.get_option("filters") or {})}

    def _document(self, client, path, may_read_cache):
        if not self.get_option("cache"):
            return client.fetch()[1]
        # Other filters or another token give another inventory.
        request = hashlib.sha256(f"{client.url} {client.authorization}".encode()).hexdigest()
        key = f"{self.get_cache_key(path)}_{request[:16]}"
        cached = self._cache.get(key) if may_read_cache else None
        if cached:
            return json.loads(cached)
        body, document = client.fetch()
        # As text, since a cache plugin would act on the markers in an object.
        self._cache[key] = body.decode()
        return document

    def _populate(self, hostvars, groups):
        for host, variables in hostvars.items():
            self.inventory.add_host(host)
            for name, value in variables.items():
                self.inventory.set_variable(host, as_plain(name), decoded(value))
        for written, members in groups.items():
            # Ansible may be set to rewrite a name such as web-tier.
            group = self.inventory.add_group(written)
            for host in members.get("hosts", ()):
                self.inventory.add_host(host, group)
            for name, value in members.get("vars", {}).items():
                self.inventory.set_variable(group, as_plain(name), decoded(value))
            for child in members.get("children", ()):
                self.inventory.add_child(group, self.inventory.add_group(child))

    def _construct(self, hosts):
        compose, groups, keyed_groups, strict = map(self.get_option, ("compose", "groups", "keyed_groups", "strict"))
        if not (compose or groups or keyed_groups):
            return
        # Every variable is set first: once a group is named like a host, Ansible sets that host's on the group.
        if compose:
            for host in hosts:
                self._set_composite_vars(compose, self._variables_of(host), host, strict)
        for host in hosts:
            variables = self._variables_of(host)
            self._add_host_to_composed_groups(groups, variables, host, strict)
            self._add_host_to_keyed_groups(keyed_groups, variables, host, strict)

    def _variables_of(self, name):
        host = self.inventory.get_host(name)
        return {**get_group_vars(host.get_groups()), **host.get_vars()}
