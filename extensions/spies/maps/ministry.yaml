name: Ministry
items: 5
floors:
  - |
    U-o-X-o-U
    |   |   |
    o-o-o-o-o
    |   |   |
    o-o-U-o-o
  - |
    o-o . o-o
    | |   | |
    o-U-o-U-o
        |
    . o-o-o .
  - |
    . o-o-o .
      |   |
    . o-U-o .
  - |
    . . o . .
        |
    . o-o-o .
