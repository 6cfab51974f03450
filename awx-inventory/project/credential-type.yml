# In AWX, add a credential type with this name. Paste what is under "inputs" into Input configuration, and what is
# under "injectors" into Injector configuration.
name: Kabang
kind: cloud
inputs:
  fields:
    - id: url
      label: URL
      type: string
      help_text: Where Kabang is, as the execution environment sees it.
    - id: token
      label: Token
      type: string
      secret: true
      help_text: A token with the discovery scope.
    - id: ca_certificate
      label: CA certificate
      type: string
      multiline: true
      help_text: PEM certificates to trust in place of the system's.
  required: [url]
injectors:
  file:
    template: '{{ ca_certificate }}'
  env:
    TERRABOARD_URL: '{{ url }}'
    TERRABOARD_TOKEN: '{{ token }}'
    TERRABOARD_CA_FILE: "{{ tower.filename if ca_certificate else '' }}"
