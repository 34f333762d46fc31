"""A child process that runs Lua for its parent."""

from spyweb_core.browsers import Browsers
from spyweb_core.channel import Channel
from spyweb_core.child import serve_parent
from spyweb_core.protocols import Extractor, Fetcher, Files, Store, UserData
from spyweb_hookrunner.host import Lane, Residents
from spyweb_hookrunner.host_protocol import LuaHost
from spyweb_hookrunner.outside import Outside

residents = Residents()


def open_lane(channel: Channel) -> None:
    reach = channel.client
    outside = Outside(reach(UserData), reach(Files), reach(Fetcher), reach(Browsers))
    lane: LuaHost = Lane(residents, reach(Store), outside, reach(Extractor))
    channel.serve(LuaHost, lane)


serve_parent(open_lane)
