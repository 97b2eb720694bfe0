zones:
  town:
    allowCreateRoom: true
    matchmaking:
      games:
        pair: {players: 2, allowCreateGame: true}
        doubles: {extension: {use: "doubles.py:Doubles"}}
    parties: true
    features:
      feuds: {use: "feuds.py:plugin"}
