listen: {smartfox: 0, smartfox2: 0}

zones:
  town:
    allowCreateRoom: true
    accounts: true
    variables: true
    friends: true
    ratings: true
    scores: {boards: {default: {combine: sum}}}
    moderation: {flood: {messages: 1000}}
    matchmaking:
      games:
        pair:
          extension: {use: "town.py:Table"}
          choices: {map: [desert, forest]}
        trio: {players: 3}
    extensions:
      town: {use: "town.py:Town"}
    roomExtensions:
      table: {use: "town.py:Table"}
    rooms:
      Hall: {autoJoin: true, maxUsers: 1000}
      Wall: {group: walls, extension: {use: "town.py:Table"}}
