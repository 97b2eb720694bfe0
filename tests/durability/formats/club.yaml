zones:
  test:
    resumeGrace: 600
    accounts:
      profile: {motto: public, email: private}
      authenticators:
        cards: {use: "club.py:Cards"}
    variables: true
    friends: {needsPermission: true}
    ratings: true
    moderation: true
    matchmaking: true
    extensions:
      lobby: {use: "club.py:Lobby"}
    rooms:
      Hall:
        extension: {use: "club.py:Table", settings: {sides: 1000}}
