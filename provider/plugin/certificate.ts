// node:crypto makes keys and signatures but no certificates, and a library for them would double the start-up time.
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

const TAG = {
  integer: 0x02,
  bitString: 0x03,
  octetString: 0x04,
  objectId: 0x06,
  utf8String: 0x0c,
  utcTime: 0x17,
  generalizedTime: 0x18,
  sequence: 0x30,
  set: 0x31,
  dnsName: 0x82,
  version: 0xa0,
  extensions: 0xa3,
};

const OBJECT_IDS = { commonName: '550403', subjectAltName: '551d11', ecdsaWithSha256: '2a8648ce3d040302' };

function encodeLength(length: number): number[] {
  if (length < 0x80) return [length];
  return length < 0x100 ? [0x81, length] : [0x82, length >> 8, length & 0xff];
}

function der(tag: keyof typeof TAG, ...parts: (Buffer | string | number[])[]): Buffer {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  return Buffer.concat([Buffer.from([TAG[tag], ...encodeLength(content.length)]), content]);
}

function objectId(name: keyof typeof OBJECT_IDS): Buffer {
  return der('objectId', Buffer.from(OBJECT_IDS[name], 'hex'));
}

/** A new key, and a self-signed certificate for `localhost`. Terraform trusts exactly this one, for this one process. */
export function createCertificate(): { key: string; certificate: X509Certificate } {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const algorithm = der('sequence', objectId('ecdsaWithSha256'));
  const name = der('sequence', der('set', der('sequence', objectId('commonName'), der('utf8String', 'localhost'))));
  const altNames = der('octetString', der('sequence', der('dnsName', 'localhost')));
  const version3 = der('version', der('integer', [2]));
  const serial = der('integer', [1]);
  // The key dies with the process, so an expiry would only give a wrong clock something to break.
  const validity = der('sequence', der('utcTime', '700101000000Z'), der('generalizedTime', '99991231235959Z'));
  const key = publicKey.export({ type: 'spki', format: 'der' });
  const extensions = der('extensions', der('sequence', der('sequence', objectId('subjectAltName'), altNames)));
  const signed = der('sequence', version3, serial, algorithm, name, validity, name, key, extensions);
  const signature = der('bitString', [0], sign('sha256', signed, privateKey));
  return {
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }).toString(),
    certificate: new X509Certificate(der('sequence', signed, algorithm, signature)),
  };
}
