zones:
  casino:
    extensions:
      lobby: {use: "../../gametypes/casino/casino.py:Lobby"}
    rooms:
      hall: {}
      dice: {extension: {use: "../../gametypes/casino/casino.py:Dice"}}
    roomExtensions:
      wheel: {use: "../../gametypes/casino/others.py:Wheel"}
    matchmaking:
      games:
        pond: {extension: {use: "../../gametypes/casino/others.py:Pond"}}
  2nd floor-bar:
    rooms:
      counter: {}
  system:
    rooms:
      room: {autoJoin: true, extension: {use: "awkward.py:Room"}}
  farm:
    allowCreateRoom: true
    roomExtensions:
      herd: {use: "herd.py:Herd"}
