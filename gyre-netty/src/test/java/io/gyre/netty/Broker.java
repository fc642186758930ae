package io.gyre.netty;

import io.gyre.buffer.Buffer;
import io.gyre.channel.Channel;
import io.gyre.channel.ChannelGroup;
import io.gyre.channel.Handler;
import io.gyre.channel.Pipeline;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;

/** The least of an MQTT broker: every subscriber gets every publication. It retains and releases nothing. */
final class Broker implements Handler<MqttMessage, MqttMessage> {
    final ChannelGroup<MqttMessage> subscribers = new ChannelGroup<>(Channel::write);

    static Pipeline<MqttMessage, MqttMessage> mqtt(Pipeline<Buffer, Buffer> pipeline) {
        return pipeline.add(NettyCodecs.newStage(
                MqttMessage.class, MqttMessage.class, new MqttDecoder(8 << 20), MqttEncoder.INSTANCE));
    }

    Channel<MqttMessage> serve(Pipeline<Buffer, Buffer> pipeline) {
        return mqtt(pipeline).handle(this);
    }

    @Override
    public void onMessage(Channel<MqttMessage> channel, MqttMessage message) {
        switch (message) {
            case MqttConnectMessage _ ->
                channel.write(MqttMessageBuilders.connAck()
                        .returnCode(MqttConnectReturnCode.CONNECTION_ACCEPTED)
                        .build());
            case MqttSubscribeMessage subscribe -> {
                channel.write(MqttMessageBuilders.subAck()
                        .packetId(subscribe.variableHeader().messageId())
                        .addGrantedQos(MqttQoS.AT_MOST_ONCE)
                        .build());
                subscribers.add(channel);
            }
            case MqttPublishMessage _ -> subscribers.broadcast(message);
            default -> {}
        }
    }
}
