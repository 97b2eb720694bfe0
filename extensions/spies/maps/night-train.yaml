name: Night train
items: 4
floors:
  - |
    o-U-o-o-o-o-U-X
  - |
    o-o-o-o-o-o-o-o
