billing:
  replicas: 2
search:
  replicas: 9
