zone: arena
scenarios:
  login and logout:
    steps:
      - {connect: ada}
      - {expect: {ada.status: connected, ada.user: null, ada.room: null, ada.closeReason: null}}
      - {call: ada.call, args: [add, [1, 2]], refused: notLoggedIn}
      - {call: ada.login, args: [nowhere], refused: noSuchZone}
      - {call: ada.login, args: [$zone, Zoë 🦊], as: user, gives: {name: Zoë 🦊, role: guest, ...}}
      - {call: ada.login, args: [$zone, Ada], refused: alreadyLoggedIn}
      - {call: ada.joinMe, as: hall}
      - {expect: {ada.user: $user, ada.token: null, hall.name: Hall, hall.me.key: $user.key}}
      - {call: ada.logout}
      - {expect: {ada.user: null, ada.rooms: {}, hall.joined: false, ada.status: connected}}
      - {call: ada.login, args: [$zone], as: user}
      - {expect: {ada.user: $user}}

  calls give their answer or the refusal:
    steps:
      - {enter: ada, as: hall}
      - {start: ada.call, args: [add, {a: 1, b: 2}], as: named}
      - {start: hall.call, args: [add, [3, 4]], as: inOrder}
      - {finish: named, gives: 3}
      - {finish: inOrder, gives: 7}
      - {call: ada.call, args: [add, [9007199254740990, 1]], gives: 9007199254740991}
      - {call: ada.call, args: [refuse, {}], options: {ext: referee}, refused: {code: foul, message: That is a foul.}}
      - {call: ada.call, args: [add, [1, one]], refused: badRequest}
      - {call: ada.call, args: [fly], refused: unknownCommand}
      - {call: ada.request, args: [ping], gives: null}
      - {listen: ada.on, args: [error], as: errors}
      - {call: hall.send, args: [refuse]}
      - {until: {errors: [{code: foul, message: That is a foul.}]}}

  closing fails what is pending and leaves for good:
    steps:
      - {enter: bob, as: witness}
      - {enter: ada, as: hall}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {listen: ada.on, args: [error], as: errors}
      - {until: {witness.userCount: 2}}
      - {start: ada.call, args: [stall, [0.5]], as: pending}
      - {call: ada.close}
      - {finish: pending, refused: connectionClosed}
      - {call: ada.call, args: [add, [1, 1]], refused: connectionClosed}
      - {call: ada.send, args: [add, [1, 1]], refused: connectionClosed, orHeard: errors}
      - {call: ada.close}
      - {expect: {statuses: [closed], ada.closeReason: null, ada.user: null, ada.room: null, hall.joined: false}}
      - {until: {witness.users.*.name: [Bob]}}

  a handler's messages come in order and before its answer:
    steps:
      - {enter: ada, as: hall}
      - {listen: ada.onMessage, args: [number], as: numbers}
      - {listen: ada.onMessage, args: [other], as: others}
      - {call: ada.call, args: [count, [5]]}
      - {expect: {numbers: [1, 2, 3, 4, 5], others: []}}

  a room hears its own chat and the client hears all:
    steps:
      - {enter: ada, as: hall}
      - {enter: bob}
      - {call: ada.joinRoom, args: [Garden], options: {leave: false}}
      - {listen: hall.on, args: [publicMessage], as: inHall}
      - {listen: ada.on, args: [publicMessage], as: anywhere}
      - {listen: bob.on, args: [privateMessage], as: whispers}
      - {call: hall.publicMessage, args: [one], options: {params: {colour: red}}}
      - {call: ada.publicMessage, args: [two]}
      - {unlisten: anywhere}
      - {unlisten: anywhere}
      - {call: ada.publicMessage, args: ["é\"\\🦊"], options: {room: Hall}}
      - {expect: {inHall.*.text: [one, "é\"\\🦊"], anywhere.*.text: [one, two], inHall.0.params: {colour: red}}}
      - {call: ada.privateMessage, args: [Bob, psst]}
      - {until: {whispers: [{text: psst, user: $ada.user, ...}]}}

  rooms follow who enters, switches and leaves:
    steps:
      - {enter: ada, as: hall}
      - {enter: bob}
      - {listen: ada.on, args: [roomJoined], read: ada.room, as: joins}
      - {call: ada.joinRoom, args: [Table], options: {leave: false}, as: table}
      - {expect: {ada.rooms.*.name: [Hall, Table], ada.room: $table, joins: [$table], table.me.playerId: 1}}
      - {listen: table.on, args: [userEntered], read: table.spectatorCount, as: counts}
      - {call: bob.joinRoom, args: [$table.id], options: {asSpectator: true}}
      - {until: {counts: [1], table.users.*.name: [Ada, Bob], table.userCount: 1, hall.userCount: 1}}
      - {call: bob.switchToPlayer, gives: {playerId: 2, variables: {}, ...}}
      - {until: {table.users.*.playerId: [1, 2], table.userCount: 2, table.spectatorCount: 0}}
      - {call: ada.switchToSpectator, args: [$table], gives: {isSpectator: true, ...}}
      - {expect: {table.me.isSpectator: true}}
      - {call: bob.leaveRoom}
      - {until: {table.users.*.name: [Ada], table.userCount: 0, bob.room: null}}
      - {listen: table.on, args: [roomLeft], as: farewells}
      - {call: table.leave}
      - {expect: {farewells: [{reason: left}], table.joined: false, ada.room: $hall}}
      - {call: ada.joinRoom, args: [Table], gives: {$not: $table}}
      - {expect: {table.joined: false, hall.joined: false, ada.rooms.*.name: [Table]}}

  a created room is listed and needs its password:
    steps:
      - {enter: ada}
      - {listen: ada.on, args: [roomListChanged], as: changes}
      - {call: ada.getRoomList, options: {group: dens, watch: true}, gives: {rooms: [], next: null}}
      - call: ada.createRoom
        args: [Den]
        options: {maxUsers: 3, password: hush, group: dens}
        gives: {maxUsers: 3, hasPassword: true, ownerId: $ada.user.id, ...}
        as: den
      - {until: {changes.0.added.*.name: [Den], ada.room.name: Hall}}
      - {call: ada.getRoomList, options: {limit: 3}, as: page}
      - {call: ada.getRoomList, options: {after: $page.next}, gives: {rooms: [$den], next: null}}
      - {call: ada.joinRoom, args: [$den.id], refused: wrongPassword}
      - {call: ada.joinRoom, args: [$den.id], options: {password: hush}}
      - {expect: {ada.room.name: Den, ada.room.group: dens, ada.room.code: null}}

  a private room is joined by its code:
    steps:
      - {enter: ada}
      - {enter: bob}
      - {call: ada.createRoom, args: [""], options: {isListed: false}, as: den}
      - {call: ada.joinRoom, args: [$den.id], options: {displayName: Sam}, as: room}
      - {call: bob.joinRoom, args: [$den.id], refused: noSuchRoom}
      - {call: bob.joinRoom, options: {code: IIIIII}, refused: noSuchRoom}
      - {call: bob.joinRoom, options: {code: $room.code, displayName: Sam}, refused: nameTaken}
      - {call: bob.joinRoom, options: {code: $room.code, displayName: Kim}, as: bobs}
      - {until: {room.users.*.displayName: [Sam, Kim], bobs.code: $den.code, bobs.id: $den.id}}
      - {call: bobs.setDisplayName, args: [null]}
      - {until: {room.users.*.displayName: [Sam, Bob], room.userCount: 2}}
      - {call: bob.getMyRooms, gives: {rooms: [{code: $den.code, ...}], next: null}}
      # A room that was left no longer opens to its id, but its object has the code.
      - {call: bobs.leave}
      - {call: bob.joinRoom, args: [$bobs]}
      - {expect: {bob.room.id: $den.id}}

  a guest returns with their token, and takes their seat over:
    steps:
      - {enter: ada}
      - {keep: ada.user, as: user}
      - {keep: ada.guestToken, as: token}
      - {call: ada.joinRoom, args: [Table]}
      - {connect: again}
      - {call: again.login, args: [$zone, Ada], options: {guestToken: forged}, refused: badToken}
      - {call: again.login, args: [$zone, Ada], options: {guestToken: $token}, gives: {key: $user.key, ...}}
      - {until: {again.room.name: Table, again.room.me.playerId: 1, ada.closeReason.code: replaced}}
      - {call: again.logout}
      - {expect: {ada.guestToken: $token, again.guestToken: {$not: null}}}
      - {call: again.login, args: [$zone, Ada], gives: {key: {$not: $user.key}, ...}}
      - {connect: later}
      - {call: later.login, args: [$zone, Eve], options: {guestToken: $token}, gives: {key: $user.key, name: Eve, ...}}

  a match is seen from each seat:
    steps:
      - {enter: ada, as: hall}
      - {enter: bob}
      - {enter: cy}
      - {call: ada.createRoom, args: [Ring], options: {extension: duel}}
      - {call: ada.joinRoom, args: [Ring], as: adas}
      - {call: bob.joinRoom, args: [Ring], as: bobs}
      - {expect: {hall.match: null, adas.match.isHost: true, bobs.match.isHost: false, bobs.match.me.number: 1}}
      - {call: adas.setReady}
      - {expect: {adas.match.me.isReady: true, adas.match.phase: waiting}}
      - {call: bobs.setReady, args: [true]}
      - {call: cy.joinRoom, args: [Ring], as: cys}
      - {expect: {cys.match.phase: playing, cys.match.me: null, cys.me.isSpectator: true}}
      - {call: bobs.call, args: [win]}
      - {until: {adas.match.result.me.place: 2, bobs.match.result.me.place: 1, cys.match.phase: over}}
      - {expect: {cys.match.result.me: null, cys.match.result.standings.*.name: [Bob, Ada]}}
      - {call: adas.rematch}
      - {call: bobs.rematch}
      - {until: {adas.match.number: 2, adas.match.phase: playing, adas.match.result: null}}

  a kicked client knows why and stays away:
    steps:
      - {enter: ada}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {call: ada.send, args: [kick]}
      - {until: {statuses: [closed], ada.closeReason.code: kicked}}

  a client that is taken over does not fight back:
    steps:
      - {connect: first}
      - {connect: second}
      - {call: first.request, args: [login, {zone: $zone}], as: answer}
      - {listen: first.on, args: [statusChanged], as: statuses}
      - {call: second.request, args: [resume, {resumeToken: $answer.resumeToken}]}
      - {until: {statuses: [closed], first.closeReason.code: takenOver}}

  a message that is too large ends the session:
    steps:
      - {enter: ada, as: hall}
      - {call: hall.publicMessage, args: [{$repeat: [x, 70000]}], refused: connectionClosed}
      - {expect: {ada.closeReason: {code: connectionLost, message: A message was too large.}}, except: [tcp]}
      - {expect: {ada.closeReason.code: tooLarge}, only: [tcp]}

  a stopped server is told from one that cannot be reached:
    steps:
      - {enter: ada, options: {reconnect: false}}
      - {connect: lost, path: /elsewhere, refused: connectionFailed, except: [tcp]}
      - {server: stop}
      - {until: {ada.status: closed}}
      # TCP has no close code.
      - {expect: {ada.closeReason.code: serverStopped}, except: [tcp]}
      - {connect: late, refused: connectionFailed}
