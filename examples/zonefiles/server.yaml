listen:
  http: ${PORT:-8080}

zones:
  hangout: zones/hangout.yaml
  pixel:
    extensions:
      lobby: {use: pixelBoard}
