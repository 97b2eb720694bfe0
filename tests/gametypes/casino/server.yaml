zones:
  casino:
    extensions:
      lobby: {use: "casino.py:Lobby"}
    rooms:
      hall: {}
      dice: {extension: {use: "casino.py:Dice"}}
    roomExtensions:
      wheel: {use: "others.py:Wheel"}
    matchmaking:
      games:
        pond: {extension: {use: "others.py:Pond"}}
  2nd floor-bar:
    rooms:
      counter: {}
