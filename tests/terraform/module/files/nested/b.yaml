base: &base {size: 2, zones: [a, b]}
web:
  <<: *base
  size: 3
  script: |
    echo hi