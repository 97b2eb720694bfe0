zones:
  test:
    resumeGrace: 600
    extensions:
      lobby: {use: "club.py:Lobby"}
    rooms:
      Hall:
        extension: {use: "club.py:Table", settings: {sides: 1000}}
