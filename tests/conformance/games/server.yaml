# Each run of a scenario gets its own copy of one of these zones.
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
    roomExtensions:
      ledger: {use: "ledger.py:Ledger"}
      duel: {use: "duel.py:Duel"}
    rooms:
      Hall: {maxUsers: 500, autoJoin: true}
      Garden: {maxUsers: 10}
      Table: {maxUsers: 2, maxSpectators: 2, isGame: true}
  archive:
    allowCreateRoom: true
    resumeGrace: 300
    extensions:
      referee: {use: "referee.py:Referee"}
    rooms:
      Ledger: {maxUsers: 10, autoJoin: true, extension: {use: "ledger.py:Ledger"}}
      Pong: {extension: {use: "pong.py:Pong"}}
      Porch: {maxUsers: 10}
  farm:
    resumeGrace: 300
    extensions:
      referee: {use: "referee.py:Referee"}
    rooms:
      Pasture: {autoJoin: true, extension: {use: "pasture.py:Pasture"}}
  club:
    allowCreateRoom: true
    resumeGrace: 300
    accounts:
      profile: {motto: public, email: private}
    variables: true
    friends: {needsPermission: true}
    ratings: true
    scores: true
    moderation: true
    parties: true
    matchmaking:
      games:
        race:
          allowCreateGame: true
          choices: {laps: [3]}
          extension: {use: "race.py:Race"}
    extensions:
      referee: {use: "referee.py:Referee"}
    roomExtensions:
      race: {use: "race.py:Race"}
    rooms:
      Hall: {autoJoin: true, variables: {map: harbour}}
