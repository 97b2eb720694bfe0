# A client on TCP has to go on over WebSocket at `far`, and back.
# A long heartbeatInterval shows that it is the cluster's lease that sets the pace.
zone: arena
nodes: {near: {}, far: {tcp: false}}
scenarios:
  a move keeps the status and the order of the requests behind it:
    steps:
      - {enter: host, to: far}
      - {enter: ada, to: near, options: {reconnect: false}, as: hall}
      - {call: host.createRoom, args: [Far], options: {group: Far, extension: ledger}, as: there}
      - {enter: neighbour, to: near}
      - {call: neighbour.createRoom, args: [Near], options: {group: Near, extension: ledger}, as: here}
      - {call: ada.getRoomList, options: {group: Far}, repeat: true, gives: {rooms: [{id: $there.id, ...}], ...}}
      - {call: host.getRoomList, options: {group: Near}, repeat: true, gives: {rooms: [{id: $here.id, ...}], ...}}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {listen: ada.on, args: [reset], as: resets}
      - {listen: hall.on, args: [roomLeft], as: farewells}
      - {start: ada.joinRoom, args: [$there.id], as: joining}
      - {start: ada.send, args: [enter, [a]], as: a}
      - {start: ada.call, args: [enter, [b]], as: b}
      - {start: ada.send, args: [enter, [c]], as: c}
      - {finish: joining, as: room}
      - {finish: b, gives: 2}
      - {call: room.call, args: [enter, [d]], gives: 4}
      - {call: ada.call, args: [pid], gives: $far.pid}
      - {expect: {room.state.entries: [a, b, c, d], farewells: [{reason: moved}], ada.rooms.*: [$room]}}
      - {start: ada.joinRoom, args: [$here.id], as: joining}
      - {start: ada.send, args: [enter, [e]], as: e}
      - {start: ada.call, args: [enter, [f]], as: f}
      - {finish: joining, as: room}
      - {finish: f, gives: 2}
      - {call: ada.call, args: [pid], gives: $near.pid}
      - {expect: {room.state.entries: [e, f], statuses: [], resets: []}}

  a client that misses its transfer arrives with a reset:
    # A poll whose response is lost is repeated, so nothing is missed.
    except: [polling]
    steps:
      - {enter: host, to: far}
      - {enter: ada, to: near, via: proxy}
      - {call: host.createRoom, args: [Far], options: {group: Far, extension: ledger}, as: there}
      - {call: ada.getRoomList, options: {group: Far}, repeat: true, gives: {rooms: [{id: $there.id, ...}], ...}}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {proxy: cutAt, args: [transfer]}
      - {call: ada.joinRoom, args: [$there.id], refused: outcomeUnknown}
      - {call: ada.call, args: [enter, [late]], gives: 1}
      - {expect: {ada.room.id: $there.id, statuses: [reconnecting, connected]}}

  a draining node passes on a login and the requests behind it:
    nodes: {draining: {}}
    steps:
      - {connect: ada, to: draining}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {enter: bob, to: near}
      - {listen: bob.on, args: [cluster], as: news}
      - {server: drain, node: draining}
      - {start: ada.login, args: [$zone], as: login}
      - {start: ada.joinMe, as: joining}
      - {start: ada.call, args: [pid], as: pid}
      - {finish: pid, gives: {$not: $draining.pid}}
      - {finish: joining, as: room}
      - {expect: {room.name: Hall, statuses: []}}
      - {until: {news.-1.lease: 4}}

  a game goes on when its node is killed or frozen:
    nodes: {killed: {}, frozen: {}}
    steps:
      - {enter: ada, to: killed, options: {heartbeatInterval: 3600}}
      - {enter: bob, to: frozen, options: {heartbeatInterval: 3600}}
      - {call: ada.createRoom, args: [Ada's], options: {extension: ledger}, as: made}
      - {call: ada.joinRoom, args: [$made.id], as: adas}
      - {call: bob.createRoom, args: [Bob's], options: {extension: ledger}, as: made}
      - {call: bob.joinRoom, args: [$made.id], as: bobs}
      - {call: adas.call, args: [enter, [before]]}
      - {call: bobs.call, args: [enter, [before]]}
      - {listen: ada.on, args: [statusChanged], as: adaStatuses}
      - {listen: bob.on, args: [statusChanged], as: bobStatuses}
      - {listen: adas.on, args: [reset], as: adaResets}
      - {listen: bobs.on, args: [reset], as: bobResets}
      - {server: kill, node: killed}
      - {server: freeze, node: frozen}
      - {until: {adaResets: [null], bobResets: [null]}}
      - {call: adas.call, args: [enter, [after]], gives: 2}
      - {call: bobs.call, args: [enter, [after]], gives: 2}
      - {expect: {adas.state.entries: [before, after], bobs.state.entries: [before, after]}}
      - {expect: {adaStatuses: [reconnecting, connected], bobStatuses: [reconnecting, connected]}}
      - {server: kill, node: frozen}
