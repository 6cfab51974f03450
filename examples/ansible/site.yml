# With "npm start" running, from the repository's root:
#   TERRABOARD_URL=http://127.0.0.1:8080 ansible-playbook -i dist/cli/kabang-inventory.js examples/ansible/site.yml
# The example's hosts do not exist, so the plays run locally and only print.
- name: Configure every host that has the nginx account
  hosts: account_nginx
  connection: local
  gather_facts: false
  tasks:
    - name: Show what would be served
      ansible.builtin.debug:
        msg: "{{ inventory_hostname }} at {{ ansible_host }} serves {{ kabang_domains | default([]) | join(', ') }}"

- name: Configure the open banking project
  hosts: project_openbanking
  connection: local
  gather_facts: false
  tasks:
    - name: Show the application's description
      ansible.builtin.debug:
        msg: "{{ kabang_application }}: {{ kabang_description | default('no description') }}"
