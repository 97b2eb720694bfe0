name: Grand hotel
items: 5
floors:
  - |
    U-o-o
    | | |
    o-o-o
    |   |
    X-o-U
  - |
    o-o-U
    |   |
    o . o
    |   |
    U-o-o
  - |
    . o-o
      | |
    o-o-o
    | |
    o-o .
