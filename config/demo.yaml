# What `reynard serve` runs when it is given no file.
listen:
  http: 127.0.0.1:8080

zones:
  pixel:
    title: Pixel board
    description: Draw together on a shared grid, four to a room.
    extensions:
      pixel:
        use: pixelBoard
    rooms:
      Gallery:
        group: gallery
        maxUsers: 50
        extension:
          use: pixelGallery
