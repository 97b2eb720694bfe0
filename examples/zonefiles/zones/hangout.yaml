title: Hangout
maxUsers: 500
rooms:
  Foyer: {isLimbo: true, autoJoin: true}
  Staff:
    password: ${STAFF_PASSWORD}
