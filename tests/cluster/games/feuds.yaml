zones:
  town:
    matchmaking:
      games:
        pair: {players: 2}
    features:
      feuds: {use: "feuds.py:plugin"}
