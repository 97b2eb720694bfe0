limits:
  maxResumeBytes: 5000

zones:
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
    matchmaking:
      games:
        race:
          choices: {laps: [3]}
          extension: {use: "race.py:Race"}
    roomExtensions:
      race: {use: "race.py:Race"}
    rooms:
      Hall: {autoJoin: true, variables: {map: harbour}}
