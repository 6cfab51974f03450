# What `npm start` serves: the states that Terraform wrote for the fleet in fleet/.
sources:
  - name: example
    type: local
    path: ./states
