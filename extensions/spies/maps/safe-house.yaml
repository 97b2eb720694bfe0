name: Safe house
items: 3
floors:
  - |
    o-X-o
    |   |
    o-o-o
