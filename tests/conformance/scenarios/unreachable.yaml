# `far` tells the cluster an address at which nobody listens.
zone: arena
nodes: {far: {tcp: false, isReachable: false}, near: {}}
scenarios:
  a client that is sent to a node out of reach closes with the cause:
    steps:
      - {enter: host, to: far}
      - {enter: ada, to: near}
      - {call: host.createRoom, args: [Far], options: {group: far}, as: there}
      - {call: ada.getRoomList, options: {group: far}, repeat: true, gives: {rooms: [{id: $there.id, ...}], ...}}
      - {listen: ada.on, args: [statusChanged], as: statuses}
      - {call: ada.joinRoom, args: [$there.id], refused: connectionClosed}
      - {expect: {ada.closeReason.code: noSession, statuses: [reconnecting, closed]}}
      - {connect: bob, to: near}
      - {listen: bob.on, args: [statusChanged], as: statuses}
      - {server: drain, node: near}
      - {call: bob.login, args: [$zone], refused: connectionClosed}
      - {expect: {bob.closeReason.code: connectionFailed, statuses: [closed]}}
