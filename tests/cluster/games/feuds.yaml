zones:
  town:
    allowCreateRoom: true
    matchmaking:
      games:
        pair: {players: 2}
    features:
      feuds: {use: "feuds.py:plugin"}
