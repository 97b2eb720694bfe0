# What `reynard serve` runs when it is given no file.
listen:
  http: 127.0.0.1:8080
  tcp: 127.0.0.1:9340
  smartfox: 127.0.0.1:9339
  smartfox2: 127.0.0.1:9933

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

  lobby:
    title: Lobby
    description: Chat, make friends, and play rated rock, paper, scissors.
    allowCreateRoom: true
    accounts:
      profile: {motto: public, email: private, wins: readOnly}
    variables: true
    friends: {needsPermission: true}
    ratings: true
    moderation:
      words: [noob]
    matchmaking:
      games:
        duel:
          idleTimeout: 60
          extension:
            use: lobbyDuel
    extensions:
      lobby:
        use: lobby
    rooms:
      Hall:
        autoJoin: true
        maxUsers: 200
        variables:
          topic: {value: "Welcome! Click a name to see who it is.", isPrivate: false}
      Garden:
        maxUsers: 20

  scramble:
    title: Scramble
    description: Tile rummy for two, against a friend or the computer.
    # Games that an earlier release has saved are listed rooms, whose numbers the list would show to strangers.
    forbid: [getRoomList]
    extensions:
      lobby:
        use: scramble
        settings: {mailbox: true}

  spies:
    title: Spies
    description: Search a building, trap your rivals, and get out with the secrets. For one to five.
    accounts: {allowGuests: false}
    ratings: true
    extensions:
      lobby:
        use: spies

  mahjong:
    title: MahJong
    description: Japanese riichi for four. Bots fill the empty seats.
    accounts:
      profile: {games: readOnly, wins: readOnly, score: readOnly}
    extensions:
      lobby:
        use: mahjong
    rooms:
      Hall: {autoJoin: true, maxUsers: 500}

  arena:
    title: Arena
    description: Eat, grow and shoot, against people and bots.
    resumeGrace: 30
    rooms:
      Arena:
        autoJoin: true
        maxUsers: 60
        extension:
          use: arena

  beacon:
    title: Beacon
    description: A marker that the server moves, in 16 bytes a position.
    resumeGrace: 5
    rooms:
      Sky:
        autoJoin: true
        maxUsers: 500
        extension:
          use: beacon
