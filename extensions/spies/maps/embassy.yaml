name: Embassy
items: 4
floors:
  - |
    o-o-X-o
    |   | |
    o-o-o o
    | |   |
    o o-o-o
