zones:
  arena:
    allowCreateRoom: true
    extensions:
      referee: {use: "referee.py:Referee"}
    rooms:
      Hall: {maxUsers: 500, autoJoin: true}
      Garden: {maxUsers: 10}
      Table: {maxUsers: 2, maxSpectators: 2, isGame: true}
