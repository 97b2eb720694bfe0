listen:
  smartfox: 0
  smartfox2: 0
smartfox:
  types:
    chat:
      typed: {x: short, path: "int[]", speed: float}
      pet: {age: byte}
limits:
  roomListInterval: 0.01
zones:
  chat:
    allowCreateRoom: true
    accounts: {}
    variables: true
    friends: {needsPermission: true}
    matchmaking:
      games:
        duel: {extension: {use: "park.py:Duel"}, choices: {map: [ice]}, allowCreateGame: true}
    moderation:
      words: [rude]
      flood: {messages: 1000}
    extensions:
      ext: {use: "park.py:Keeper"}
    roomExtensions:
      ext: {use: "park.py:Duel"}
    rooms:
      Hall:
        autoJoin: true
        variables: {topic: hi}
      Duel: {isGame: true, maxUsers: 1, maxSpectators: 4, password: pw, extension: {use: "park.py:Duel"}}
      Limbo: {isLimbo: true, maxUsers: 100000}
      Attic: {group: upstairs}
  plain:
    accounts: {}
    forbid: [getRoomList]
  hotel:
    forbid: [logout, resume]
  pixel:
    extensions:
      pixel: {use: pixelBoard}
