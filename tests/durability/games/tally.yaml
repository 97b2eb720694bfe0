zones:
  test:
    record: true
    rooms:
      Room:
        autoJoin: true
        extension: {use: "tally:Tally", settings: {factor: 1}}
