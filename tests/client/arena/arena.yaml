listen:
  tcp: 127.0.0.1:0

limits:
  maxResumeBytes: 50000

zones:
  arena:
    allowCreateRoom: true
    resumeGrace: 300
    extensions:
      referee: {use: "referee.py:Referee"}
    rooms:
      Hall: {maxUsers: 500, autoJoin: true}
      Garden: {maxUsers: 10}
      Table: {maxUsers: 2, maxSpectators: 2, isGame: true}
  archive:
    allowCreateRoom: true
    resumeGrace: 300
    rooms:
      Ledger: {maxUsers: 10, autoJoin: true, extension: {use: "ledger.py:Ledger"}}
      Pong: {extension: {use: "pong.py:Pong"}}
      Porch: {maxUsers: 10}
