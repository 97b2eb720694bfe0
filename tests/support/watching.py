async def watchedList(client, group):
    """The number of users in each room by its name, kept up to date as a lobby would."""
    rooms = {}

    def update(news):
        rooms.update({room["id"]: (room["name"], room["userCount"]) for room in news["added"] + news["changed"]})
        for id in news["removed"]:
            rooms.pop(id, None)

    client.on("roomListChanged", update)
    page = await client.getRoomList(group=group, watch=True)
    rooms.update({room.id: (room.name, room.userCount) for room in page.rooms})
    return lambda: dict(rooms.values())
